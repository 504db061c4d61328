"""The pages and their forms. An address holds a case's number, and never its name or text."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from flask import Flask, abort, redirect, request, url_for
from werkzeug import Response

from crossfoot.core import Cause, CrossfootError
from crossfoot.reports import counted, page_environment, verdict_figures, verdict_sentence

from ._form import Typed
from ._labelling import Labelling
from ._queues import Mistake, RunQueue

_TEMPLATES = Path(__file__).with_name("templates")


class Pages:
    def __init__(self, app: Flask, labelling: Labelling) -> None:
        self._labelling, self._cases = labelling, labelling.queue.cases
        self._numbers = {case: number for number, case in enumerate(self._cases)}
        self._templates = page_environment(labelling.form.template.parent, _TEMPLATES)
        self._templates.globals |= {
            "labelling": labelling,
            "url_for": url_for,
            "address": self._address,
            "counted": counted,
        }
        app.get("/")(self.home)
        app.get("/overview")(self.overview)
        app.get("/style.css")(self.style)
        app.get("/keys.js")(self.script)
        app.get("/case/<int:number>")(self.show)
        app.get("/case/<int:number>/picture/<int:picture>")(self.picture)
        app.post("/case/<int:number>")(self.save)
        app.post("/case/<int:number>/again")(self.show_again)
        app.post("/case/<int:number>/skip")(self.skip)
        app.post("/case/<int:number>/undo")(self.undo)
        app.post("/stop")(self.stop)

    def home(self) -> Response:
        return self._go_to(None if self._labelling.queue.is_finished else self._labelling.next_case)

    def overview(self) -> Response:
        queue = self._labelling.run_queue if self._labelling.shows_arms else None
        by_arm = {arm: _mistakes_by_case(queue, arm) for arm in queue.arms} if queue else {}
        return self._render(
            "overview.html",
            run=queue and queue.run,
            mistakes=by_arm,
            commonest=_commonest,
            sentence=verdict_sentence,
            figures=verdict_figures,
        )

    def style(self) -> Response:
        return self._render("review.css", mimetype="text/css")

    def script(self) -> Response:
        return self._render("keys.js", mimetype="text/javascript")

    def show(self, number: int) -> Response:
        return self._case_page(self._case(number), {})

    def show_again(self, number: int) -> Response:
        """The case with what is typed so far, as after a search. Nothing is saved."""
        return self._case_page(self._case(number), request.form)

    def picture(self, number: int, picture: int) -> Response:
        jpeg = self._labelling.form.picture(self._case(number), picture)
        return Response(jpeg, mimetype="image/jpeg") if jpeg else abort(404)

    def save(self, number: int) -> Response:
        labelling, case = self._labelling, self._case(number)
        is_past_the_verdict = labelling.queue.is_finished and case in labelling.queue.waiting
        try:
            labelling.save(case, request.form)
        except CrossfootError as error:
            return self._refusal(case, error, request.form)
        return self._go_to(labelling.next_case) if is_past_the_verdict else self.home()

    def skip(self, number: int) -> Response:
        self._labelling.skip(case := self._case(number))
        following = self._labelling.next_case
        return self._go_to(None if following == case else following)

    def undo(self, number: int) -> Response:
        case = self._case(number)
        try:
            self._labelling.undo(case, request.form.get("revision"))
        except CrossfootError as error:
            return self._refusal(case, error, {})
        return self._go_to(case)

    def stop(self) -> Response:
        self._labelling.is_stopped = True
        return self._go_to(None)

    def _case(self, number: int) -> str:
        return self._cases[number] if number < len(self._cases) else abort(404)

    def _address(self, page: str, case: str, **more: int) -> str:
        return url_for(page, number=self._numbers[case], **more)  # type: ignore[arg-type]

    def _go_to(self, case: str | None) -> Response:
        return redirect(url_for("overview") if case is None else self._address("show", case), 303)

    def _refusal(self, case: str, error: CrossfootError, typed: Typed) -> Response:
        is_conflict = error.cause is Cause.DATA_CHANGED
        page = self._case_page(case, {} if is_conflict else typed, str(error))
        page.status_code = 409 if is_conflict else 422
        return page

    def _case_page(self, case: str, typed: Typed, problem: str = "") -> Response:
        labelling, queue = self._labelling, self._labelling.run_queue
        return self._render(
            labelling.form.template.name,
            case=case,
            typed=typed,
            problem=problem,
            revision=typed.get("revision") or labelling.revision(case),
            view=labelling.form.view(case, typed),
            shows_arms=labelling.shows_arms and queue and queue.is_labelled(case),
        )

    def _render(self, template: str, mimetype: str = "text/html", **values: object) -> Response:
        text = self._templates.get_template(template).render(values)
        return Response(text.encode(errors="replace"), mimetype=mimetype)


def _mistakes_by_case(queue: RunQueue, arm: str) -> dict[str, list[Mistake]]:
    return {case: found for case in queue.cases if (found := queue.mistakes(case, arm))}


def _commonest(by_case: Mapping[str, list[Mistake]]) -> list[tuple[str, int]]:
    return Counter(one.what for found in by_case.values() for one in found).most_common()
