"""AlphaGo's method, on any two-player game that is written as rules."""
