"""Report in, text or a CI format out. Text from a checked file passes through `inert` on its way."""
