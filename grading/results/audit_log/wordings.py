"""What each action means, as a sentence without its subject.

A field is one of the event's details, and `{judgments:judgment}` gives "3 judgments". Of wordings
set apart by `|`, the first whose fields the event has is used.
"""

_WHILE = "while it was {study_state}, with {judgments:judgment}"
_VIEWED = "looked at the results of “{study}”"
_EXPORTED = "exported the table “{table}” of “{study}”"
_PUBLISHED = "exported “{download}” of “{study}”"
_REVIEWED = "round {round} of draft {draft} of the set “{task_set}”, in the stage “{stage}”"
_PASSED_ON = "passed on {files:held file} in “{study}”"

BY_STRANGERS = {"person.asked-for-password-link"}
"""Any other event with no actor came from the command line."""

WORDINGS = {
    "results.viewed": f"{_VIEWED} {_WHILE}|{_VIEWED}",
    "results.exported": f"{_EXPORTED} {_WHILE}|{_EXPORTED}|{_PUBLISHED} {_WHILE}",
    "origins.exported": f"{_EXPORTED}, which says who made what",
    "origins.viewed": "saw who made {deliverables:deliverable} in “{study}”"
    "|saw who made deliverable {deliverable} in “{study}”"
    "|saw who made the work in judgment {judgment} of “{study}”"
    "|saw who made what in “{study}”",
    "origins.transcript-viewed": "read the transcript of a run of {system} on the task {task}",
    "origins.task-viewed": "saw who made the work for the task {task} of the set “{task_set}”",
    "origins.listed": "saw who made the work for {tasks:task}",
    "origins.failures-viewed": "read why {jobs:job} failed, which can name a deliverable’s files",
    "origins.import-viewed": "read the report on an import of {system} into the set “{task_set}”",
    "set.split": "drew {public:public task} and {private:private task} in the set “{task_set}”",
    "task.moved": "made the task {task} of the set “{task_set}” {part}",
    "set.created": "created the set “{task_set}”",
    "table.exported": _EXPORTED,
    "installation.restored": "restored this installation from a backup made at {made_at}",
    "audit.exported": "downloaded the audit log",
    "tasks.imported": "imported tasks into the set “{task_set}”",
    "deliverables.imported": "imported sample {sample} of {system} into the set “{task_set}”",
    "task.saved": "saved the task {task} of the set “{task_set}”",
    "task.tied": "chose the O*NET tasks of the task {task} of the set “{task_set}”",
    "occupation.matched": "said that the occupation “{title}” means {code}"
    "|took back what the occupation “{title}” means",
    "occupations.imported": "imported {files:file} of occupations and wages",
    "task.published": "approved revision {revision} of the task {task} of the set “{task_set}”",
    "contributor.added": "added {person} to the authors of the set “{task_set}”",
    "contributor.changed": "changed the part of {person} in the set “{task_set}”",
    "contributor.removed": "removed {person} from the authors of the set “{task_set}”",
    "draft.started": "started draft {draft} in the set “{task_set}”",
    "draft.discarded": "discarded draft {draft} in the set “{task_set}”",
    "draft.reopened": "began to revise the approved draft {draft} in the set “{task_set}”",
    "draft.reverted": "dropped the changes to the approved draft {draft} in the set “{task_set}”",
    "deliverable.saved": "saved sample {sample} of {system} for the task {task} of the set "
    "“{task_set}”",
    "origins.set-exported": "exported the set “{task_set}”, with {deliverables:expert deliverable}",
    "origins.submission-exported": "exported sample {sample} of {system} from the set “{task_set}”",
    "judgments.imported": "imported {judgments:vote} from “{file}” into “{study}”",
    "chats.import-started": "began to map the chat log “{name}”, sending its chats to {host}"
    "|began to map the chat log “{name}”",
    "chats.imported": "mapped the {chats:chat} of the log “{name}”",
    "chats.exported": "exported the table “{table}” of the chat log “{name}”",
    "chats.deleted": "deleted the chat log “{name}”",
    "system.added": "added the system {system}",
    "system.dated": "set the release date of {system} to {released_on}"
    "|removed the release date of {system}",
    "prices.set": "set the prices of {model} at {host}",
    "provider.limit-set": "limited {host} to {limit:run} at once",
    "generation.started": "started {runs:run} of {system} on the set “{task_set}”",
    "generation.cancelled": "cancelled the runs of {system} on the set “{task_set}”",
    "generation.resumed": "resumed the runs of {system} on the set “{task_set}”",
    "generation.retried": "retried {runs:failed run} of {system} on the set “{task_set}”",
    "autograding.started": "started {work} by {models} in “{study}”, in {jobs:job}",
    "autograding.stopped": "stopped the {work} by models in “{study}”",
    "autograding.resumed": "resumed the {work} by models in “{study}”",
    "autograding.retried": "retried {jobs:failed job} of {work} in “{study}”",
    "autograding.given-up": "gave up {jobs:job} of {work} by {models} in “{study}”",
    "autograding.transcript-viewed": "read the transcript of a judge in “{study}”",
    "review.handed-in": "handed in round {round} of draft {draft} of the set “{task_set}”",
    "review.taken": "took draft {draft} of the set “{task_set}” to review",
    "review.handed-back": "handed back draft {draft} of the set “{task_set}” unreviewed",
    "review.released": "released draft {draft} of the set “{task_set}”, which {person} held",
    "review.recalled": "gave draft {draft} of the set “{task_set}” back to its author",
    "review.approved": f"approved {_REVIEWED}",
    "review.returned": f"returned {_REVIEWED}",
    "review.rejected": f"rejected {_REVIEWED}",
    "review.stage-added": "added the stage “{stage}” to the set “{task_set}”",
    "review.stage-changed": "changed the stage “{stage}” of the set “{task_set}”",
    "review.stage-removed": "removed the stage “{stage}” from the set “{task_set}”, which "
    "approved {tasks:task}",
    "review.rules-set": "changed the rules of review in the set “{task_set}”",
    "review.target-set": "set a target of {tasks:task} for {occupation} in the set “{task_set}”"
    "|put {occupation} back on the target of the set “{task_set}”",
    "review.screening-set": "had {system} screen the drafts of the set “{task_set}”"
    "|turned off screening in the set “{task_set}”",
    "review.exported": "downloaded the reviews of the set “{task_set}”",
    "origins.review-viewed": "saw who wrote and reviewed draft {draft} of the set “{task_set}”",
    "study.created": "created the study “{study}”",
    "study.revised": "changed the draft of “{study}”",
    "study.discarded": "discarded the draft “{name}”",
    "study.deleted": "deleted the study “{name}”, with {judgments:judgment}"
    "|deleted the study “{name}”",
    "set.deleted": "deleted the set “{name}”, with {tasks:task}|deleted the set “{name}”",
    "jobs.retried": "retried {jobs:failed job}",
    "study.opened": "opened “{study}” with {comparisons:comparison}",
    "study.system-added": "added {system} to “{study}”, in {comparisons:new comparison}",
    "study.paused": "paused “{study}”",
    "study.resumed": "resumed “{study}”",
    "study.quota-set": "set the quota in “{study}” to {quota:judgment} a grader"
    "|removed the quota in “{study}”",
    "study.sample-set": "kept the graders of “{study}” to a random sample of {tasks:task}"
    "|gave the graders of “{study}” every task again",
    "study.savings-entered": "entered times and costs for the savings of “{study}”",
    "study.locked": "locked “{study}”",
    "practice.added": "added a practice pair to “{study}”",
    "practice.drawn-again": "drew other deliverables for a practice pair in “{study}”",
    "practice.removed": "removed a practice pair from “{study}”",
    "practice.feedback-written": "wrote the feedback for a practice pair in “{study}”",
    "practice.offered": "offered a practice pair to the graders of “{study}”",
    "practice.stopped": "stopped offering a practice pair in “{study}”",
    "file.retry": "had {files:held file} in “{study}” prepared again",
    "file.cannot-open": f"{_PASSED_ON} as “cannot be opened”",
    "file.download-only": f"{_PASSED_ON} as a download only",
    "file.preview-and-download": f"{_PASSED_ON} with a preview and a download",
    "file.no-download": f"{_PASSED_ON} with no download",
    "file.exclude": "excluded the work with {files:held file} from “{study}”",
    "file.include": "took the work with {files:held file} back into “{study}”",
    "blinding.accept": "accepted {deliverables:flagged deliverable} in “{study}”",
    "blinding.exclude": "excluded {deliverables:deliverable} from “{study}”",
    "blinding.undo": "undid the choice on {deliverables:deliverable} in “{study}”",
    "assignment.handed-back": "handed back a comparison in “{study}”|handed back a comparison",
    "judgment.corrected": "corrected a judgment of their own in “{study}”",
    "seat.released": "released a seat that {grader} held in “{study}”",
    "conflict.declared": "kept {person} from grading the task {task}",
    "conflict.lifted": "allowed {person} to grade the task {task} again",
    "grader.enrolled": "enrolled {person} in “{study}”",
    "grader.occupations-set": "changed the occupations of {person} in “{study}”",
    "grader.quota-set": "set the quota of {grader} in “{study}” to {quota:judgment}"
    "|put {grader} back on the quota of “{study}”",
    "grader.excluded": "excluded {grader} from “{study}”, with {judgments:judgment}",
    "grader.included": "undid the exclusion of {grader} from “{study}”, with {judgments:judgment}",
    "person.invited": "made an invitation link for {person}",
    "person.set-password": "set their password",
    "person.changed-password": "changed their password",
    "person.asked-for-password-link": "asked for a password link for {person}",
    "person.password-ended": "ended the password of {person}",
    "person.links-revoked": "revoked the links of {person}",
    "person.deactivated": "deactivated {person}",
    "person.reactivated": "reactivated {person}",
    "person.unlocked": "let {person} try to sign in again",
    "person.accepted-link": "became the first administrator, with no password",
    "person.connected": "connected their account at the sign-in provider",
    "person.disconnected": "disconnected {person} from the sign-in provider",
    "person.sign-in-link-made": "made a link that signs {person} in once",
    "person.sign-in-link-used": "used a sign-in link from the command line",
    "person.totp-enrolled": "set up two-step sign-in",
    "person.totp-removed": "removed their authenticator app",
    "person.totp-reset": "reset the two-step sign-in of {person}",
    "person.recovery-code-used": "used a recovery code",
    "person.recovery-codes-replaced": "made new recovery codes",
    "person.experience-set": "set the years of experience of {person}",
    "token.created": "made the {scope} API token {token} for {person}",
    "token.revoked": "revoked the API token {token} of {person}",
    "person.erased": "erased {person}",
}
