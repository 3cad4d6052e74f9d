"""Reinforcement learning: Q-learning and SARSA, with the policy as rules."""
