"""Everything that is kept: lessons, cases, settings and their history."""
