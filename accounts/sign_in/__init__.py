"""Ways in beside the password: an OpenID Connect provider, and administrators’ second step."""
