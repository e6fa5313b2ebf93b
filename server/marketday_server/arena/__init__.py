"""Matches between bots, without a network: planning one, playing it, and summing it up."""
