"""The results pages. Each is a function from the results to its template's context."""
