"""Works the HTML reports in Chromium and in Firefox, and holds what they show against the terminal and the JSON."""

import json
import math
import os
import re
import subprocess
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pytest

if "CI" not in os.environ:
    pytest.importorskip("selenium")
from selenium.webdriver import Keys

from browsers import PROGRAMS, Reader, programs_of, start

ROOT = Path(__file__).resolve().parents[2]
SIZES = ["4KiB", "256KiB", "512KiB", "4MiB"]
SWEEP = ("run collective=allreduce ranks=[4,8] algorithm=[ring,recursive-doubling] platform.latency=[10us,2us] "
         f"size=[{','.join(SIZES)}]")
NCCL = "run nccl-allreduce nodes=2 ranks_per_node=4 size=[1KiB,1GiB] engine=fast"
RING = "run collective=allreduce algorithm=ring ranks=16 count=1600"
TUNING = "tune nvshmem-tuning nodes=[1,2] engine=fast"
TRAINING = "run training-pipeline training.virtual_stages=[1,2]"
TRACE = f"run workload={ROOT}/examples/trace platform=dgx-a100 ranks_per_node=2 engine=fast"
DIAGNOSIS = "diagnose FOLDER/hosts.csv collective=allreduce nodes=1 ranks=2"
STEPS = f"compare {ROOT}/tests/fuzz/samples/table/steps.csv platform=dgx-h100 only.tensor_parallel=2"
# These three draw warnings.
PRODUCT = "run platform=cpu-infiniband ranks=4 summa.tiles=2x2x2"
EXPORT = "tune collective=allreduce ranks=4 platform=cpu-ethernet --export openmpi --release 5.0.7 -o FOLDER/r.conf"
COMPARISON = "compare FOLDER/<b>.csv platform=ideal collective=sendrecv library=mpich"
MARKUP = "<!--</script><b>{{js}}&amp;"
# Made up. On `ideal`, an exchange takes 2 us + size / 25 GB/s: 3, 12 and 102 us.
FILES = {"<b>.csv": "ranks,size_bytes,time_us\n2,25000,3\n2,250000,120\n2,2500000,102\n4,25000,3\n4,250000,12\n4,0,1\n",
         "hosts.csv": "hosts,size,time_us\na,1MiB,10\na,2MiB,20\nb,1MiB,10\nb,2MiB,20\nc,1MiB,20\nc,2MiB,40\n",
         "marked.yaml": f"{{base: ideal, tier: '{MARKUP}'}}"}


@dataclass
class Report:
    """A command's page, and what else the command gives."""

    command: list[str]
    path: Path
    text: str
    warnings: list[str]

    def at(self, view: str = "") -> str:
        return f"{self.path.as_uri()}#{view}"

    def json(self, *more: str) -> Any:
        return json.loads(subprocess.run([*self.command, *more, "--format", "json"], capture_output=True).stdout)


Reports = Callable[[str], Report]


@pytest.fixture(scope="session")
def report_of(tmp_path_factory: pytest.TempPathFactory) -> Reports:
    @cache
    def made(arguments: str) -> Report:
        folder = tmp_path_factory.mktemp("report")
        for name, text in FILES.items():
            (folder / name).write_text(text)
        command = [os.environ["COLLSIM_BINARY"], *(word.replace("FOLDER", str(folder)) for word in arguments.split())]
        done = subprocess.run([*command, "--report", folder / "page.html"], capture_output=True, text=True)
        assert (folder / "page.html").exists(), done.stderr
        return Report(command, folder / "page.html", done.stdout, re.findall("^warning: .*", done.stderr, re.M))
    return made


def reader_in(browser: str, folder: Path, is_phone: bool) -> Iterator[Reader]:
    if not programs_of(browser):
        (pytest.fail if "CI" in os.environ else pytest.skip)(f"needs {browser} and {PROGRAMS[browser][1]}")
    driver = start(browser, folder, is_phone)
    yield Reader(driver, folder, is_phone)
    driver.quit()


@pytest.fixture(scope="session", params=PROGRAMS)
def browser(request: pytest.FixtureRequest) -> str:
    return str(request.param)


@pytest.fixture(scope="session")
def desktop(browser: str, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Reader]:
    yield from reader_in(browser, tmp_path_factory.mktemp("desktop"), False)


@pytest.fixture(scope="session")
def phone(browser: str, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Reader]:
    """It is 400 pixels wide, and prefers the dark theme."""
    yield from reader_in(browser, tmp_path_factory.mktemp("phone"), True)


@pytest.fixture
def reader(desktop: Reader) -> Iterator[Reader]:
    yield desktop
    assert desktop.faults() == []


def findings(reader: Reader) -> dict[str, str]:
    return dict(zip(reader.each("#findings dt"), reader.each("#findings dd")))


def seconds(text: str) -> float:
    number, unit = text.split()[:2]
    return float(number) * {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1}[unit]


def step(reader: Reader) -> int:
    return int(reader.text("#position").split()[0])


def table(reader: Reader, host: str) -> list[list[str]]:
    return reader.each(f"#{host} tr", "[...e.cells].map(cell => cell.textContent)")


def bars(reader: Reader, host: str) -> list[float]:
    return reader.each(f"#{host} [data-bar]", "e.getBBox().width")


def shares(values: list[float]) -> Any:
    """Where the values lie between the first and the last."""
    return [(value - values[0]) / (values[-1] - values[0]) for value in values]


def test_each_selector_moves_every_section_to_the_figures_of_the_json(reader: Reader, report_of: Reports) -> None:
    report = report_of(SWEEP)
    results = report.json("--detail")["results"]
    reader.open(report.at())
    chosen = {"ranks": "4", "algorithm": "ring", "platform.latency": "10us", "size": "4KiB"}
    # A slider's values ascend, in whatever order the scenario has them.
    for key, position, value in [("size", 2, "512KiB"), ("ranks", 1, "8"), ("platform.latency", 0, "2us"),
                                 ("algorithm", None, "recursive-doubling"), ("size", 3, "4MiB")]:
        reader.select(key, value) if position is None else reader.slide(key, position)
        chosen[key] = value
        result, = [each for each in results if each["swept"] == chosen]
        assert seconds(findings(reader)["time"]) == pytest.approx(result["time_s"], rel=1e-3)
        assert float(findings(reader)["busbw"].split()[0]) == pytest.approx(result["busbw_GBps"], abs=0.006)
        assert reader.numbers("traffic") == [[pair["src"], pair["dst"], pair["bytes"]] for pair in result["traffic"]]
        assert len(reader.each("#player circle")) == result["ranks"]
        # Both axes are logarithmic, so the ends of a curve fix where its other points belong.
        curve = [each for each in results if {**each["swept"], "size": chosen["size"]} == chosen]
        drawn, = reader.each(f'#time [data-curve="{chosen["algorithm"]}"]', "Array.from(e.points, p => [p.x, p.y])")
        for axis, field in enumerate(["size_bytes", "time_s"]):
            assert shares([point[axis] for point in drawn]) == pytest.approx(
                shares([math.log(each[field]) for each in curve]), abs=0.005)


def test_a_copied_address_opens_the_same_view(reader: Reader, report_of: Reports) -> None:
    reader.open(report_of(SWEEP).at())
    reader.slide("ranks", 1)
    reader.click("#time [data-curve=recursive-doubling] + * + * + * + *")  # its fourth point
    reader.click("#next")
    reader.press(Keys.RIGHT)
    address, shown = reader.address, reader.each("svg", "e.textContent")
    assert sorted(address.split("#")[1].split("&")) == [
        "algorithm=recursive-doubling", "platform.latency=10us", "ranks=8", "size=4MiB", "step=2"]
    reader.open(address)
    assert reader.each("svg", "e.textContent") == shown
    assert (step(reader), reader.text("#bad-address")) == (2, "")
    reader.driver.get(address.replace("ranks=8", "ranks=4"))  # as when a reader edits it
    reader.wait(lambda: len(reader.each("#player circle")) == 4)


def test_a_bad_address_says_so(reader: Reader, report_of: Reports) -> None:
    for view in "size=3MiB", "colour=red", "step=99", "step=-1", "point=32", "constructor=<b>":
        reader.open(report_of(SWEEP).at(view))
        assert f"asks for {view}" in reader.find("#bad-address").text
    reader.slide("size", 1)
    assert not reader.find("#bad-address").is_displayed()


def test_a_change_of_winner_is_a_band_between_simulated_sizes(reader: Reader, report_of: Reports) -> None:
    reader.open(report_of(SWEEP).at("platform.latency=2us"))
    # 6 alpha + 1.5 n beta = 2 alpha + 2 n beta at 400 kB.
    assert reader.each("#time [data-band]", "e.dataset.band") == ["262144,524288"]
    assert reader.each("[data-threshold]") == []
    assert "ring: 512 KiB to 4 MiB; the change lies between 256 KiB and 512 KiB" in reader.each("#range-notes li")


def test_an_algorithm_keeps_its_colour(reader: Reader, report_of: Reports) -> None:
    colours = set()
    for address in report_of(SWEEP).at(), report_of(SWEEP).at("ranks=8&platform.latency=2us"), report_of(
            "run collective=allreduce ranks=4 algorithm=[rabenseifner,ring] size=[1MiB,2MiB]").at():
        reader.open(address)
        colours |= {*reader.each("[data-curve=ring]", "e.getAttribute('stroke')"),
                    *reader.each("[data-winner=ring]", "e.getAttribute('fill')")}
        assert not colours & {*reader.each("[data-curve]:not([data-curve=ring])", "e.getAttribute('stroke')")}
    assert len(colours) == 1


def test_the_bar_and_the_verdict_name_the_terminals_winner(reader: Reader, report_of: Reports) -> None:
    report = report_of("run nccl-allreduce size=[1MiB,32MiB] engine=fast")
    (selector, chose), = re.findall(r"^32 MiB +(\S+) +(\S+) .* \* ", report.text, re.M)
    assert (selector, chose) == ("nccl", "nccl-nvls-tree")  # which no other row runs
    reader.open(report.at("size=32MiB"))
    winner = "nccl (as nccl-nvls-tree)"
    assert reader.each("[data-winner]", "e.dataset.winner")[-1] == winner
    assert reader.text("#verdict").startswith(f"{winner} beats")
    assert [tip.split(":")[0] for tip in reader.each("#split [data-bar]") if tip.endswith("*")] == [winner]
    shown = findings(reader)
    assert re.search(f"32 MiB .* {shown['time']} \\* .* {shown['range'].split(',')[0]} ", report.text)


def test_the_players_arrows_add_up_to_the_traffic_on_all_channels(reader: Reader, report_of: Reports) -> None:
    report = report_of(NCCL)
    result, = [each for each in report.json("--detail")["results"]
               if each["swept"] == {"size": "1GiB", "algorithm": "nccl-ring"}]
    assert result["settings"]["channels"] > 1
    reader.open(report.at("size=1GiB&algorithm=nccl-ring&step=0"))
    sent: Counter[tuple[int, int]] = Counter()
    for _ in range(int(reader.text("#position").split()[-1])):
        reader.press(Keys.RIGHT)
        for sender, receiver, size in reader.numbers("message"):
            sent[sender, receiver] += size
    assert sent == {(pair["src"], pair["dst"]): pair["bytes"] for pair in result["traffic"]}
    assert len(sent) > 8  # which is all that one ring would have


def test_the_player_by_mouse_and_by_keyboard(reader: Reader, report_of: Reports) -> None:
    reader.open(report_of(SWEEP).at())
    # The ring copies its input, and then each of three steps adds a rank to the largest sum.
    for button, expected in [("next", 1), ("next", 2), ("next", 3), ("last", 7), ("next", 7), ("back", 6),
                             ("first", 0)]:
        reader.click(f"#{button}")
        assert step(reader) == expected
        assert max(block[3].bit_count() for block in reader.numbers("block")) == min(4, max(1, expected))
    reader.press(Keys.RIGHT, Keys.RIGHT, Keys.LEFT)
    assert step(reader) == 1
    reader.press(Keys.TAB * 4, Keys.ENTER)  # from First to Last
    assert [block[3] for block in reader.numbers("block")].count(0b1111) == 16
    reader.press(Keys.HOME)
    reader.wait(lambda: reader.driver.execute_script("return scrollY") == 0)
    reader.press(Keys.LEFT)
    assert step(reader) == 7


def test_play_goes_on_through_a_resize(reader: Reader, report_of: Reports) -> None:
    reader.open(report_of(RING).at("step=1"))
    reader.press("p")
    reader.driver.set_window_size(1000, 900)
    reader.wait(lambda: reader.each("#player svg", "e.clientWidth")[0] < 1000)
    before = step(reader)
    reader.wait(lambda: step(reader) > before)
    reader.click("#play")
    assert reader.text("#play") == "Play" and reader.address.endswith(f"#step={step(reader)}")
    reader.driver.set_window_size(1280, 900)


def test_a_sum_of_15_ranks_differs_from_one_of_16_without_a_mouse(reader: Reader, report_of: Reports) -> None:
    reader.open(report_of(RING).at("step=16"))
    labels = Counter(reader.each("#player text"))
    assert (labels["Σ15"], labels["Σ16"]) == (16, 16)
    reader.find("#player summary").send_keys(Keys.ENTER)
    reader.wait(lambda: reader.each("#player li"))
    values = [value.split(": ", 1)[1] for value in reader.each("#player li") if value.startswith("rank 4, output")]
    assert values.count("the sum of all 16 ranks") == 1
    assert len([value for value in values if re.fullmatch(r"the sum of 15 ranks: all but \d+", value)]) == 1


def test_in_place_is_said_and_its_offsets_shown(reader: Reader, report_of: Reports) -> None:
    reader.open(report_of("run lessons/in-place platform=FOLDER/marked.yaml").at("step=last"))
    assert findings(reader)["case"].endswith("in place")
    assert [text for text in reader.each("#player text") if "output at" in text] == [
        f"input at 0, output at {1024 * rank}" for rank in range(4)]
    assert sorted(block for block in reader.numbers("block") if block[3] == 0b1111 and block[2] <= 4096) == [
        [rank, 1024 * rank, 1024 * (rank + 1), 0b1111] for rank in range(4)]
    assert MARKUP in reader.text("#tiers")


def test_cases_share_one_scale_and_a_product_shows_its_tiles(reader: Reader, report_of: Reports) -> None:
    report = report_of("run lessons/extra-hop summa.owners=cyclic summa.tile_size=[256,2048]")
    small, large = (result["time_s"] for result in report.json()["results"])
    assert large > 30 * small
    reader.open(report.at())
    assert bars(reader, "split")[0] == pytest.approx(bars(reader, "split")[1] * small / large, abs=0.1)
    # A rank owns a quarter of each 4 x 4 operand, and needs half of each.
    assert reader.numbers("tiles") == [[8]] * 4
    reader.click("#last")
    assert reader.numbers("tiles") == [[16]] * 4


def test_a_large_run_is_merged_and_says_so(reader: Reader, report_of: Reports) -> None:
    reader.open(report_of("run collective=reduce algorithm=binomial ranks=2048 size=1MiB engine=fast").at())
    for note in "Each row stands for 64 ranks", "The timeline merges", "up to 32 ranks":
        assert note in reader.text(".notes")
    assert sum(cell[2] for cell in reader.numbers("traffic")) == 2047 << 20


def test_a_tuning_shows_its_bands_and_where_the_default_is_kept(reader: Reader, report_of: Reports) -> None:
    report = report_of(TUNING)
    tables = report.json()["tables"]
    assert {each["keeps_default"] for one in tables for each in one["ranges"]} == {True, False}
    reader.open(report.at())
    for one, printed in zip(tables, report.text.split("\n\n")):
        reader.slide("nodes", one["nodes"] - 1)
        reader.select("timing", one["swept"]["timing"])
        later = one["ranges"][1:]
        assert reader.each("#time [data-threshold]", "+e.dataset.threshold") == [each["from_bytes"] for each in later]
        assert reader.each("#time [data-band]", "e.dataset.band") == [
            "{from_bytes},{to_bytes}".format(**each["band"]) for each in later]
        strip = [tip.split(": ")[1] for tip in reader.each("[data-winner]") if tip.startswith(f"{one['nodes']} node")]
        assert strip == ["(the default is kept)" if each["keeps_default"] else each["algorithm"]
                         for each in one["ranges"]]
        rows = [re.split("  +", line.strip()) for line in printed.splitlines()[1:2 + len(one["ranges"])]]
        assert [[cell for cell in row if cell] for row in table(reader, "ranges")] == rows


def test_a_comparison_says_what_was_measured(reader: Reader, report_of: Reports) -> None:
    reader.open(report_of(COMPARISON).at())
    assert reader.text("#title") == "Measured sendrecv against the model of ideal"
    assert reader.text("#assessment").startswith("Over 5 rows, the median error is 0.0 %")
    assert table(reader, "series")[2][:4] == ["244.1 KiB", "120 us", "12 us", "-90.0 %"]
    assert table(reader, "tables")[-1] == ["10.0", "244.1 KiB", "sendrecv", "2", "<b>.csv:3"]
    measured, predicted = reader.each("#measured-time [data-curve]", "Array.from(e.points, p => p.y)")
    assert shares(measured)[1] - shares(predicted)[1] == pytest.approx(math.log(10) / math.log(34), abs=0.01)
    reader.select("series", reader.each("option")[1])
    reader.open(reader.address)
    assert "ranks 4" in reader.text("#series h3") and len(table(reader, "series")) == 3


def test_a_diagnosis_begins_with_its_verdict(reader: Reader, report_of: Reports) -> None:
    reader.open(report_of(DIAGNOSIS).at())
    assert reader.text("#title") == "Not healthy" and "The suspect is host c" in reader.text("#evidence")
    assert "measured, 2 MiB: 40 us" in reader.each("#measured-time title")
    reader.select("run", reader.each("option")[1])
    reader.open(reader.address)
    assert "measured, 2 MiB: 20 us" in reader.each("#measured-time title")


def test_a_training_step_draws_every_pass_of_the_chosen_layout(reader: Reader, report_of: Reports) -> None:
    report = report_of(TRAINING)
    plain, interleaved = (result["time_s"] for result in report.json()["results"])
    reader.open(report.at())
    assert bars(reader, "layouts")[0] / bars(reader, "layouts")[1] == pytest.approx(interleaved / plain, abs=0.002)
    reader.slide("training.virtual_stages", 0)
    reader.open(reader.address)
    # Each of 8 microbatches goes through 4 stages, and back.
    assert Counter(reader.each(".microbatch")) == {str(microbatch): 8 for microbatch in range(8)}


@pytest.mark.parametrize("command", [
    SWEEP, NCCL, TUNING, TRAINING, TRACE, COMPARISON, DIAGNOSIS, STEPS, PRODUCT, EXPORT, "run lessons/in-place",
    "run collective=broadcast ranks=2 count=2 root=[9,0]",
], ids=lambda command: " ".join(command.split()[:2]))
def test_a_page_fits_a_phone_and_says_what_the_terminal_does(phone: Reader, report_of: Reports, command: str) -> None:
    report = report_of(command)
    phone.open(report.at())
    assert phone.driver.execute_script("return innerWidth") == 400
    assert phone.faults() == []

    def without_folders(text: str) -> list[str]:
        return re.sub(f"({report.path.parent}|{ROOT})(/\\w+)*/", "", text).split()

    assert phone.text("#output").split() == without_folders(report.text)
    assert without_folders(phone.text("#warnings li")) == without_folders("\n".join(report.warnings))
    assert report.warnings or command not in (PRODUCT, EXPORT, COMPARISON)
    for unwanted in str(ROOT), str(report.path.parent), "µ":
        assert unwanted not in report.path.read_text()


def test_by_touch(phone: Reader, report_of: Reports) -> None:
    phone.open(report_of(SWEEP).at())
    phone.click('input[name="size"]', "touch", 0.97)
    phone.wait(lambda: "of 4 MiB" in findings(phone)["case"])
    phone.click('[data-bar="recursive-doubling"]', "touch")
    phone.wait(lambda: "recursive-doubling" in phone.text("#point-title"))
    phone.click("#last", "touch")
    phone.wait(lambda: step(phone) > 0)
    phone.click('[data-block$=",15"]', "touch")
    phone.wait(lambda: phone.text("#player .readout").endswith("the sum of all 4 ranks"))


def test_a_figure_is_dark_on_the_screen_and_light_when_saved(phone: Reader, report_of: Reports) -> None:
    phone.open(report_of(SWEEP).at())

    def brightness(selector: str, style: str) -> int:
        return max(map(int, re.findall(r"\d+", phone.each(selector, f"getComputedStyle(e).{style}")[0])))

    assert brightness("body", "backgroundColor") == brightness("#time rect", "fill") < 50
    assert brightness("#time text", "fill") > 200
    assert len(phone.each("svg")) == len(phone.each(".tools button")) == 10
    phone.click("#time button")
    saved = phone.downloads / "time.svg"
    phone.wait(lambda: saved.exists() and saved.read_text().endswith("</svg>"))
    picture = ElementTree.parse(saved).getroot()
    assert picture.tag == "{http://www.w3.org/2000/svg}svg" and picture[0].get("fill") == "#ffffff"
    assert "".join(picture.itertext()) == phone.text("#time svg")
    assert not re.search(r"var\(|url\(|href|style", saved.read_text())
