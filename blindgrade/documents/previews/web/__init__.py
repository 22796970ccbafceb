"""HTML, SVG and CSS from strangers, cleaned so that they run nothing and fetch nothing."""
