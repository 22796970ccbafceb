"""Reading the audit log. It is up here because it names studies, systems and graders."""
