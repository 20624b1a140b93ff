"""`--new-since`: only the findings that a change has brought."""
