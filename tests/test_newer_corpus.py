"""The latest revision against the model-labelled verdicts of `corpus/newer.tar.xz`, and that archive's examples."""

import json
import tarfile

import pytest

SUPPORT = "InternalSupportParams"

# For each example: its outcome, the reason if it is not accepted, and values of its state.
EXAMPLES = {
    "device-alpha-gfx1250": ("accepted", None, {}),
    "mx-block-128-gfx1250": ("accepted", None, {}),
    "xf32-custom-schedule": ("accepted", None, {"UseCustomMainLoopSchedule": 0}),
    "subtile-auto-schedule": ("accepted", None, {"UseCustomMainLoopSchedule": 0}),
    "one-sided-mx-gpu": ("rejected", "one-sided-mx-gpu", {}),
    "one-sided-mx-persistent": ("rejected", "one-sided-mx-excludes", {}),
    "mx-pad-without-mx": ("rejected", "scale-padding-unknown", {}),
    "sparse-register-metadata-pad": ("rejected", "pad-misaligned", {}),
    "device-alpha-gpu": ("rejected", "device-alpha-gpu", {}),
    "mx-block-128-gpu": ("rejected", "mx-wide-block-gpu", {}),
    "stream-k-extra-iters": ("accepted", None, {"SupportStreamKPerTileExtraIters": True}),
    "sparse-esm2": ("accepted", None, {"EnableStinkyTofuESM2": True}),
    "interleave-alpha-expert-mode": ("accepted", None, {"ExpertSchedulingMode": 2}),
    "small-scale-buffer": ("accepted", None, {"ldsNumBytesMXSB": 128}),
    "dual-period-scale-lds": ("accepted", None, {"LdsNumBytes": 59392}),
    "depth-below-mx-block": ("rejected", "mx-depth-below-block", {}),
    # Labelled as rejected, by an older helper. The followed commit's own list of TDMFuse's rejects leaves it out.
    "tdm-fuse-persistent-prefetch": ("unconfirmed", "tdm-fuse-unmodelled", {}),
}
# The derivation accepts these, but their operands seem to need more registers than gfx1250 has.
CROWDED = ("mx-block-128-gfx1250", "xf32-custom-schedule")


@pytest.fixture(scope="module")
def corpus(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("newer")
    with tarfile.open(shared / "corpus" / "newer.tar.xz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            path = folder / member.name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(archive.extractfile(member).read())
    return next(folder.rglob("expected.jsonl")).parent


def derived(cli, path):
    return list(map(json.loads, cli("derive", "--revision", "latest", "--format", "json", path).out.splitlines()))


def test_every_labelled_verdict_holds_and_few_are_unconfirmed(cli, corpus):
    outcomes = {(row["path"], row["solution"]): row["outcome"] for row in derived(cli, corpus)}
    labels = list(map(json.loads, (corpus / "expected.jsonl").read_text(encoding="utf-8").splitlines()))
    wrong, unconfirmed = [], []
    for label in labels:
        outcome = outcomes[str(corpus / label["file"]), label["position"]]
        refusals = ("rejected", "crashed") if label["cause"].startswith("policy-") else ("rejected",)
        if outcome == "unconfirmed":
            unconfirmed.append(label)
        elif outcome not in (("accepted",) if label["valid"] else refusals):
            wrong.append((label, outcome))
    assert len(labels) == 779
    assert wrong == []
    assert len(unconfirmed) <= len(labels) / 100


def test_every_example_is_listed(corpus):
    assert {path.stem for path in (corpus / "examples").glob("*.yaml")} == EXAMPLES.keys()


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_gives_its_result_under_derive_and_check(cli, corpus, name):
    outcome, reason, values = EXAMPLES[name]
    path = corpus / "examples" / f"{name}.yaml"
    [row] = derived(cli, path)
    state = {**row["state"], **row["state"][SUPPORT]}
    assert (row["outcome"], row["reason"], {key: state[key] for key in values}) == (outcome, reason, values)

    checked = cli("check", "--revision", "latest", "--format", "json", path)
    graded = [finding for finding in json.loads(checked.out)["findings"] if finding["severity"] != "note"]
    if name in CROWDED:
        assert [(finding["rule"], finding["severity"]) for finding in graded] == [("register-overflow", "warning")]
    else:
        expected = {"rejected": ["error"], "unconfirmed": ["error"]}.get(outcome, [])
        assert [finding["severity"] for finding in graded] == expected
    assert checked.code == (outcome != "accepted")
