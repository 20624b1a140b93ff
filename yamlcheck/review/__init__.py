"""What a change to logic files did, and the edits that a review leads to."""
