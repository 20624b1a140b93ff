"""What rules and commands share about a file and its solutions. No rule is declared here."""
