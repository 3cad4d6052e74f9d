"""What learners on arrays and tables share: their input, their settings and their kernels."""
