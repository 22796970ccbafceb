"""Calling models: one request, an agent with a sandbox, and the best of several samples.

These modules are light, and load no model library:

    configuration   ModelConfiguration, Prices
    scaffold        Scaffold
    events          what a transcript is made of
    journal         what the caller implements, to store events and to guard its money
    failures        what is raised when there is no result
    outcome         Outcome, Ending
    prices          cost_of (loads the price list when first needed)

These load pydantic-ai, and the provider's SDK when it is first used:

    client          ModelClient
    connection      check_connection
    running         run_agent
    best_of         pick_best
"""
