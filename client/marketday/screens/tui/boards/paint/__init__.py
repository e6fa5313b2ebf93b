"""What the boards are drawn with. Drawing is pure: a scene goes in, and cells come out."""
