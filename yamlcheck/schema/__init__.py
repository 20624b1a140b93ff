"""Facts about TensileLite, kept in `data/` and read through typed accessors."""
