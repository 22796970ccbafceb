"""Reading a conversation's events."""

import json
from dataclasses import replace

from blindgrade.agent import events
from tasks.inference.models import Call, Event


def events_of(conversation_id: int) -> list[events.Event]:
    """Each response has the ledger's cost, which follows corrected prices."""
    calls = Call.objects.filter(conversation=conversation_id, state=Call.State.ANSWERED)
    rows = list(Event.objects.filter(conversation=conversation_id).values_list("pk", "content"))
    costs = dict(calls.values_list("event", "cost"))
    found = []
    for pk, content in rows:
        event = events.event_from_json(json.loads(content))
        if isinstance(event, events.Responded) and pk in costs:
            event = replace(event, cost=costs[pk])
        found.append(event)
    return found
