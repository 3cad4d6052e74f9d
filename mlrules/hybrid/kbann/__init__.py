"""Knowledge-based neural networks: rules become a network, which is trained and read back."""
