"""The scan of a deliverable's words for tells. It flags them, and never rewrites one."""
