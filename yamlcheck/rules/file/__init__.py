"""Rules that look at one logic file."""
