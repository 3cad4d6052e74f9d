"""The discovery of numerical laws."""
