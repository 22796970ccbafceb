"""Background work as an administrator sees it: the jobs page, retries and metrics."""
