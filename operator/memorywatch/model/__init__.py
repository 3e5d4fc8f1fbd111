"""The values that every other layer speaks in. Nothing here knows a network or a clock."""
