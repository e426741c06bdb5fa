"""The program that a `Child` runs: it answers requests of one kind until its input ends."""

import json
import os
import sys

from dechaff.media.chart import Chart
from dechaff.media.child import DONE, FAILED, receive, send
from dechaff.media.decode import decode
from dechaff.media.ocr import read_text


def answer(job: str, data: bytes) -> bytes:
    try:
        if job == "chart":
            from dechaff.media.plot import draw

            return DONE + draw(Chart(*json.loads(data)))
        if (decoded := decode(data)) is None:
            return DONE
        picture, fingerprint = decoded
        return DONE + (read_text(picture).encode() if job == "text" else fingerprint)
    except Exception as error:  # decoders raise all sorts
        return FAILED + type(error).__name__.encode()  # its words could quote the request


def main(job: str) -> None:
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as answers:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints is no answer
        while data := receive(sys.stdin.buffer):
            send(answers, answer(job, data))


if __name__ == "__main__":
    main(sys.argv[1])
