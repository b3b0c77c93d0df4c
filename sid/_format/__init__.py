"""The `<doc>` format. No other code knows its syntax."""
