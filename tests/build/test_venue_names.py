import tomllib
from importlib.resources import files

import pytest

from diagrambank_builder.extract.front.venue.imprint import read_imprint
from diagrambank_builder.metadata.venue_names import venue_columns

LISTED = tomllib.loads((files("diagrambank_builder.extract.front.venue") / "venues.toml").read_text("utf-8"))
NAMES = """
Proceedings of the Nineteenth ACM Symposium on Operating Systems Principles => SOSP
Proceedings of the twenty-first ACM SIGOPS symposium on Operating systems principles => SOSP
Findings of the Association for Computational Linguistics: EMNLP 2023 => EMNLP
Findings of ACL => ACL
Proceedings of the 58th Annual Meeting of the Association for Computational Linguistics (Volume 1: Long Papers) => ACL
Proceedings of the 25th ACM SIGKDD International Conference on Knowledge Discovery & Data Mining => KDD
Proceedings of the 2020 CHI Conference on Human Factors in Computing Systems => CHI
Thirty-seventh Conference on Neural Information Processing Systems Datasets and Benchmarks Track => NeurIPS
Advances in Neural Information Processing Systems 30 => NeurIPS
Neural Information Processing Systems => NeurIPS
Computer Vision – ECCV 2020 => ECCV
Proc. IEEE Conf. on Computer Vision and Pattern Recognition => CVPR
ICASSP 2020 - 2020 IEEE International Conference on Acoustics, Speech and Signal Processing (ICASSP) => ICASSP
Proceedings of the VLDB Endowment => VLDB
ICLR 2024 Workshop on Counting Sheep => ICLR Workshop
ICLR Workshop => ICLR Workshop
cvpr => CVPR
Phys. Rev. Lett. => Physical Review Letters
IEEE Trans. Pattern Anal. Mach. Intell. => IEEE Transactions on Pattern Analysis and Machine Intelligence
tpami => IEEE Transactions on Pattern Analysis and Machine Intelligence
PLoS One => PLOS ONE
Machine Learning => Machine Learning
WOOL '10: Proceedings of the 12th Conference on Sheep => WOOL
International Conference on Machine Learning and Applications => International Conference on Machine Learning and Applications
International Conference on Computer Vision Theory and Applications (VISAPP) => VISAPP
Proceedings of the Third Workshop on Sheep, Goats and Cows => Workshop on Sheep, Goats and Cows
Proceedings of the Royal Society B => Proceedings of the Royal Society B
Proceedings of Machine Learning Research => Proceedings of Machine Learning Research
Journal of Sheep => Journal of Sheep
NeurIPS Datasets => NeurIPS Datasets
ICLR-blog => ICLR-blog
Our lab meeting, Tuesdays => Our lab meeting, Tuesdays
"""  # noqa: E501


@pytest.mark.parametrize(("written", "name"), [line.split(" => ") for line in NAMES.strip().splitlines()])
def test_a_venue_has_one_name(written, name):
    assert venue_columns(written)["venue"] == name
    assert venue_columns(name) == {"venue": name}


def test_every_listed_name_leads_to_its_own_venue():
    venues = dict.fromkeys(LISTED["journals"], ()) | LISTED["journals_with_other_names"] | LISTED["meetings"]
    given = {other: name for name, others in venues.items() for other in (name, *others)}
    assert {other: venue_columns(other)["venue"] for other in given} == given


@pytest.mark.parametrize(
    ("header", "written"),
    [
        ("SOSP’03, October 19–22, 2003, Bolton Landing", "ACM Symposium on Operating Systems Principles"),
        ("IEEE TRANSACTIONS ON SHEEP, VOL. 9, NO. 2, MAY 2022", "IEEE Transactions on Sheep"),
        ("Proceedings of the 3rd Workshop on Sheep, pages 1–9, 2021", "Fourth Workshop on Sheep"),
    ],
)
def test_the_page_and_a_users_file_agree(header, written):
    assert read_imprint([header], []).venue == venue_columns(written)["venue"]
