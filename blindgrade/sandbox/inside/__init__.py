"""Scripts that are copied into each sandbox. They cannot import the application."""
