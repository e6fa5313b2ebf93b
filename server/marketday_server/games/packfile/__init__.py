"""What each game reads and checks its packs with."""
