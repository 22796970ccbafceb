"""The rows of each table of figures. Pages, exports and charts all show these."""
