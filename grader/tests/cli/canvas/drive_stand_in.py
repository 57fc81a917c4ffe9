"""Uses the stand-in Canvas through canvasapi, a client that is known to work with the real one."""

import sys
from pathlib import Path

from canvasapi import Canvas
from canvasapi.exceptions import InvalidAccessToken

home, token = sys.argv[1:]
assignment = Canvas(home, token).get_course(12).get_assignment(34)
submissions = list(assignment.get_submissions(include=["user", "group", "submission_history"]))
first = submissions[0]
print(len(submissions), first.user["sortable_name"], first.attachments[0].get_contents())

first.edit(submission={"posted_grade": "7.5"}, comment={"text_comment": "a & b"})
Path("page.html").write_text("<p>Hello")
assert first.upload_comment("page.html")[0]
try:
    Canvas(home, "wrong").get_course(12)
except InvalidAccessToken:
    print("refused")
