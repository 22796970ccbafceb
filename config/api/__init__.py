"""The REST API. Routes and fields are public: add to them, and never rename or remove one."""
