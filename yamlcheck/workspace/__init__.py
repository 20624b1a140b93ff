"""What every command stands on: settings, choosing and opening files, git history, the cache and the workers."""
