"""Win rates in which work counts by what it is paid."""
