"""What the map is coloured by: who knows each part, and how lately it has changed."""

from __future__ import annotations

from repobrain.model.results.pictures import PartUpkeep
from repobrain.queries.reader import Reader
from repobrain.queries.structure.overview import experts_of
from repobrain.queries.targets import target_of
from repobrain.text.wording import day

_RECENT_SECONDS = 90 * 86400
# A part is a silo if one active person has this much of its experts' score, or nobody is active.
_SILO_SHARE = 0.6
_CHANGES = (
    "MATCH (n)<-[e:MODIFIED]-(c:Commit) WHERE e.kind <> 'moved' WITH DISTINCT c "
    "RETURN max(c.time) AS last, sum(CASE WHEN c.time > $since THEN 1 ELSE 0 END) AS n"
)


def upkeep(reader: Reader, part: str) -> PartUpkeep:
    people = experts_of(reader, part)
    active = [person for person in people if person["active"]]
    # By the project's own clock, as `active` is.
    since = reader.meta.latest - _RECENT_SECONDS
    rows = reader.around(target_of(reader, part).ids, _CHANGES, since=since)
    last, recent = (rows[0]["last"], int(rows[0]["n"] or 0)) if rows else (None, 0)
    return {
        "expert": people[0]["name"] if people else "",
        "active": bool(people) and people[0]["active"],
        "silo": bool(people) and (len(active) < 2 or active[0]["score"] >= _SILO_SHARE),
        "recent": recent,
        "changed": day(last) if last else "",
    }
