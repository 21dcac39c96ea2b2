"""Spring's routes and events, and the requests of its clients and of MockMvc."""

from repobrain.analysis.frameworks.roles import VERBS, Framework, Listens, Marks, Sends, sent_by

_EXCHANGES = {f"{verb.title()}Exchange": Marks((verb,)) for verb in VERBS}
_CLIENT = r"(?i)^$|mvc|rest_?template|RequestBuilders|\b(?:given|when)\b"

FRAMEWORKS = [
    Framework(
        name="Spring",
        languages=("Java", "Kotlin"),
        signs=rb"@[\w.]*(?:Mapping|Exchange|FeignClient)\b",
        annotations={f"{verb.title()}Mapping": Marks((verb,)) for verb in VERBS}
        | _EXCHANGES
        | {"RequestMapping": Marks(), "HttpExchange": Marks()},
        path_labels=("", "value", "path", "url"),
        method_label="method",
        client_annotations=("FeignClient", "HttpExchange", *_EXCHANGES),
    ),
    Framework(
        name="Spring's clients",
        languages=("Java", "Kotlin"),
        signs=rb"(?i)mvc|resttemplate|restclient|web(?:test)?client|restassured|For(?:Obj|Ent|Loc)",
        requests=sent_by(str.lower, _CLIENT)
        | {
            f"{verb.lower()}For{result}": Sends(verb)
            for verb in VERBS
            for result in ("Object", "Entity", "Location")
        }
        | {"uri": Sends(is_method_before=True), "exchange": Sends(method_at=1, receiver=_CLIENT)},
    ),
    Framework(
        name="Spring's events",
        languages=("Java", "Kotlin"),
        signs=rb"(?:publish|register|multicast)Event|(?:Event|Application|Module)Listener",
        publishes=("publishEvent", "registerEvent", "multicastEvent"),
        listeners=(
            Listens(annotation="(?:Transactional)?EventListener|ApplicationModuleListener"),
            Listens(name="onApplicationEvent"),
        ),
    ),
]
