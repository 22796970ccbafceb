"""Results on a set’s public part beside those on its private part."""
