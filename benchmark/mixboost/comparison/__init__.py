"""Score methods of the user's choice, and set them against every rival."""
