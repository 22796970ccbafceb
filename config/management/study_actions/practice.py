from config.management.study_actions import AddAction


def add_actions(add: AddAction) -> None:
    pass
