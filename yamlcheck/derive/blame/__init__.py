"""From the way a derivation stopped to the lines that someone wrote."""
