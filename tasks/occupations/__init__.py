"""What is known of occupations: GDPval's 44, built in, and O*NET and BLS files, once imported."""
