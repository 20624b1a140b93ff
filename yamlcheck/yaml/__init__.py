"""Text in, values and their places out, and edits of its bytes. Nothing here knows what a logic file means."""
