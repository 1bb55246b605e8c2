"""Venues, years, DOIs and licences, from notices worded as publishers word them."""

import random
import time

import pytest

from diagrambank_builder.extract.front.copyright import read_license
from diagrambank_builder.extract.front.heading.names import read_names
from diagrambank_builder.extract.front.identifiers import read_doi
from diagrambank_builder.extract.front.venue.imprint import Imprint, read_imprint

CC_BY = "This work is licensed under a Creative Commons Attribution 4.0 International License."
OPEN_ACCESS = (
    "Open Access This article is licensed under a Creative Commons Attribution 4.0 International License. "
    "The images or other third party material in this article are included in the article’s Creative Commons "
    "licence, unless indicated otherwise in a credit line to the material."
)
MEETINGS = """
This is a preprint of an article published in The Pastoral Statistician, Volume 60 (2006) => The Pastoral Statistician 2006
Preprint submitted to Pastoral Statistics and Data February 10, 2020 => Pastoral Statistics and Data 2020
Published in: Pastoral Letters 27 (2006) 861 => Pastoral Letters 2006
Accepted in Quantum 2017-05-09, click title to verify. => Quantum 2017
Proceedings of the ASME 2023 Wool Congress WOOL2023 October 29 => ASME Wool Congress 2023
Proceedings of the 41 st International Conference on Machine Learning, PMLR 235, 2024. => ICML 2024
31st Conference on Neural Information Processing Systems (NIPS 2017), Long Beach => NeurIPS 2017
38th Conference on Neural Information Processing Systems (NeurIPS 2024) Track on Datasets. => NeurIPS 2024
Workshop track - ICLR 2018 => ICLR Workshop 2018
Published in Transactions on Machine Learning Research (05/2023) => TMLR 2023
Findings of the ACL: EMNLP 2021, pages 2001–2015 => EMNLP 2021
Findings of the Association for Computational Linguistics: ACL-IJCNLP 2021, pages 1–9 => ACL 2021
Proceedings of the 57th Annual Meeting of the Association for Computational Linguistics, pages 1990–2001 Florence, Italy, July 28 - August 2, 2019. => ACL 2019
Proceedings of the 2015 Conference on Empirical Methods in Natural Language Processing, pages 1–9, => EMNLP 2015
Proceedings of the 2022 Conference of the North American Chapter of the Association for Computational Linguistics: Human Language Technologies, pages 1 - 9 => NAACL 2022
Proceedings of COLING 2016, the 26th International Conference on Computational Linguistics: Technical Papers => COLING 2016
Proceedings of the 13th International Workshop on Semantic Evaluation (SemEval-2019), pages 1–9 => SemEval 2019
Proceedings of the 3rd Workshop on Counting Sheep, pages 1–9, Oslo, June 2, 2021. => Workshop on Counting Sheep 2021
Proceedings of the 3rd Workshop on Counting Sheep (WoCS 2021), pages 1–9 => WoCS 2021
2022 IEEE/CVF Conference on Computer Vision and Pattern Recognition (CVPR) => CVPR 2022
2022 IEEE/CVF Conference on Computer Vision and Pattern Recognition Workshops (CVPRW) => CVPR Workshop 2022
2019 IEEE 35th International Conference on Data Engineering (ICDE) => ICDE 2019
2019 IEEE International Conference on Computer Vision Theory (CVT) => CVT 2019
KDD ’23, August 6–10, 2023, Long Beach => KDD 2023
MM ’20, October 12–16, 2020, Seattle => ACM MM 2020
CHI 2019, May 4–9, 2019, Glasgow, Scotland UK => CHI 2019
WWW ’19 Companion, May 13–17, 2019, San Francisco => WWW 2019
UbiComp/ISWC ’21 Adjunct, September 21–26, 2021, Virtual => UbiComp 2021
Ask permissions@example.org. SheepSys’14, June 16-19, 2014, Oslo. => SheepSys 2014
SIGKDD ’11, August 21-24, 2011, San Diego => KDD 2011
A. Byron et al. (Eds.): ECCV 2020, LNCS 12346, pp. 213–229, 2020. => ECCV 2020
A. Byron and L. Wu (Eds.): ECML PKDD 2018, LNAI 11051, pp. 1–9, 2019. => ECML PKDD 2018
A. Byron (Ed.): ECML-PKDD 2018, LNAI 11051, pp. 1–9, 2019. => ECML PKDD 2018
SHEEP’21: Workshop on Counting Sheep, June 03, 2021, Oslo => SHEEP 2021
Network and Distributed Systems Security (NDSS) Symposium 2020 23-26 February 2020, San Diego => NDSS 2020
To appear in the 26th USENIX Security Symposium, 2017 => USENIX Security 2017
This article has been accepted for publication in IEEE Transactions on Multimedia. DOI 10.1109/TMM.2021.1 => IEEE Transactions on Multimedia None
"""  # noqa: E501
HEADERS = """
IEEE ROBOTICS AND AUTOMATION LETTERS. PREPRINT VERSION. ACCEPTED JANUARY, 2020 => IEEE Robotics and Automation Letters 2020
(IJW) International Journal of Wool, Vol. 10, No. 5, 2019 => International Journal of Wool 2019
Revista de Ovelhas, v. 35, n. 2, 2301 (2013) => Revista de Ovelhas 2013
羊毛学报 2019年 第47卷 第3期 => 羊毛学报 2019
IEEE TRANSACTIONS ON SHEEP AND GOATS, VOL. 9, NO. 20, OCTOBER 2022 => IEEE Transactions on Sheep and Goats 2022
1998 IEEE TRANSACTIONS ON IMAGE PROCESSING, VOL. 30, 2021 => IEEE Transactions on Image Processing 2021
IEEE/ACM TRANSACTIONS ON NETWORKING, VOL. 25, NO. 2, APRIL 2017 => IEEE/ACM Transactions on Networking 2017
A. Byron, L. Wu / Pastoral Letters 27 (2006) 861–874 => Pastoral Letters 2006
Mach Learn (2012) 87:1999–2010 => Machine Learning 2012
Int J Comput Vis (2015) 115:211–252 => International Journal of Computer Vision 2015
PHYSICAL REVIEW B 83, 224512 (2011) => Physical Review B 2011
PRL 116, 061102 (2016) => Physical Review Letters 2016
Sensors 2020, 20, 1987; doi:10.3390/s20071987 => Sensors 2020
436 | NATURE | VOL 521 | 28 MAY 2015 => Nature 2015
2 8 J A N U A R Y 2 0 1 6 | V O L 5 2 9 | N A T U R E | 4 8 5 => Nature 2016
Scientific Reports | (2020) 10:1234 | https://doi.org/10.1038/s41598-020-1 => Scientific Reports 2020
PLOS ONE | https://doi.org/10.1371/journal.pone.0212345 June 20, 2019 1 / 15 => PLOS ONE 2019
Frontiers in Sheep Science | www.frontiersin.org 1 May 2019 | Volume 10 | Article 12 => Frontiers in Sheep Science 2019
Byron et al. BMC Bioinformatics (2019) 20:123 => BMC Bioinformatics 2019
Nucleic Acids Research, 2019, Vol. 47, No. 1 => Nucleic Acids Research 2019
Journal of Machine Learning Research 15 (2014) 1929-1958 => JMLR 2014
Transactions of the Association for Computational Linguistics, vol. 8, pp. 64–77, 2020. => TACL 2020
Proc. ACM Interact. Mob. Wearable Ubiquitous Technol., Vol. 3, No. 1, Article 5. Publication date: March 2019. => IMWUT 2019
INTERSPEECH 2019 => Interspeech 2019
Robotics: Science and Systems 2019 => RSS 2019
978-1-5090-6631-5/20/$31.00 ©2020 IEEE 3434 ICASSP 2020 => ICASSP 2020
USENIX Association 12th USENIX Symposium on Operating Systems Design and Implementation 265 => OSDI None
NSDI ’06: 3rd Symposium on Networked Systems Design & Implementation => NSDI 2006
"""  # noqa: E501


def rows(table):
    return [line.split(" => ") for line in table.strip().splitlines()]


@pytest.mark.parametrize(("notice", "expected"), rows(MEETINGS))
def test_a_note_that_announces_the_venue(notice, expected):
    imprint = read_imprint([], [notice])
    assert imprint and f"{imprint.venue} {imprint.year}" == expected


@pytest.mark.parametrize(("header", "expected"), rows(HEADERS))
def test_a_header_that_cites_the_venue(header, expected):
    imprint = read_imprint([header], [])
    assert imprint and f"{imprint.venue} {imprint.year}" == expected


@pytest.mark.parametrize(
    "note",
    [
        "An earlier version appeared at ICML 2020.",
        "A preliminary version is Byron and Wu. Proceedings of the Conference on Machine Learning, 2020.",
        "Physical Review B 83, 224512 (2011)",
        "1 A. Byron. Counting sheep. Proceedings of the Conference on Machine Learning, 2020.",
        "Published by Acme Press in 2020",
    ],
)
def test_a_note_about_other_work_gives_no_venue(note):
    assert read_imprint([], [note]) is None


@pytest.mark.parametrize(
    "header",
    [
        "JOURNAL OF LATEX CLASS FILES, VOL. 14, NO. 8, AUGUST 2015",
        "Conference’17, July 2017, Washington, DC, USA",
        "Woodstock ’18, June 03–05, 2018, Woodstock, NY",
        "Received 14 January 2023, accepted 2 May 2023",
        "Preprint submitted to Elsevier March 3, 2020",
        "Technical Report 12 (2020) 1–9",
        "Machine Learning",
        "JMLR: Workshop and Conference Proceedings vol 40:1–20, 2015",
        "Licensed use limited to: ACL Library. Downloaded on May 2,2023 at 08:13:19 UTC.",
    ],
)
def test_a_header_that_names_no_venue(header):
    assert read_imprint([header], []) is None


@pytest.mark.parametrize(
    ("notes", "linked", "doi"),
    [
        (["https://doi.org/10.1016/j.ab.2020.1018340167-8655/© 2020 Acme"], [], "10.1016/j.ab.2020.101834"),
        (["DOI: 10.1007/978-3-319-28121-6 13"], [], "10.1007/978-3-319-28121-6_13"),
        (["doi:10.1016/S0004-3702(97)00043-X."], [], "10.1016/S0004-3702(97)00043-X"),
        (["DOI 10.1234/ab 56 78 © Acme"], ["10.1234/ab_56", "10.1234/other"], "10.1234/ab_56"),
        (["Citation: Wu L (2023) Data. doi:10.1234/own", "Data: doi:10.1234/set © Wu"], [], "10.1234/own"),
        (["Our data are at https://doi.org/10.1234/set"], [], None),
        (["https://doi.org/10.5281/zenodo.123"], [], None),
        (["1 See https://doi.org/10.1234/other for a proof."], ["10.1234/other"], None),
        (["© 2018 ACM. https://doi.org/10.1145/nnnnnnn.nnnnnnn"], [], None),
        (["Wool Genetics 2008, 9:37 doi:10.1234/9-37"], [], "10.1234/9-37"),
        (["DOI: 10.1007/DOI-NUMBER"], [], None),
        (["doi:10.1234/one", "doi:10.1234/two"], [], None),
    ],
)
def test_dois(notes, linked, doi):
    assert read_doi([], notes, linked) == doi


@pytest.mark.parametrize(
    ("notices", "spdx"),
    [
        ([CC_BY], "CC-BY-4.0"),
        ([CC_BY.replace("Attribution", "Attribution-ShareAlike")], "CC-BY-SA-4.0"),
        ([CC_BY.replace("Attribution", "Attribution-NonCommercial-NoDerivs")], "CC-BY-NC-ND-4.0"),
        ([CC_BY.replace("Attribution", "Attribution Non-commercial")], "CC-BY-NC-4.0"),
        ([CC_BY.replace("Attribution", "BY-NC-ND")], "CC-BY-NC-ND-4.0"),
        ([CC_BY + " See creativecommons.org/licenses/by-nd/4.0/"], "CC-BY-ND-4.0"),
        (["This is an open access article under the CC BY-NC-SA 3.0 license."], "CC-BY-NC-SA-3.0"),
        (["©2021 Ada Byron. License: CC-BY 4.0, see creativecommons.org/licenses/by/4.0/."], "CC-BY-4.0"),
        (["© 2020 The Society. Distributed under a CC-BY 4.0 license."], "CC-BY-4.0"),
        ([OPEN_ACCESS], "CC-BY-4.0"),
        ([CC_BY.replace(" 4.0", "")], "LicenseRef-CC-BY-unversioned"),
        (["This is an open access article under the CC BY-NC license."], "LicenseRef-CC-BY-NC-unversioned"),
        ([OPEN_ACCESS + " Figure 2 is excluded."], None),
        ([CC_BY, "Non-commercial use only."], None),
        ([CC_BY, "© 2024 Acme. All rights reserved."], None),
        ([CC_BY, CC_BY.replace("4.0", "3.0")], None),
        ([CC_BY.replace("4.0 International", "3.0 IGO")], None),
        ([CC_BY.replace("4.0 International", "3.0 Germany")], None),
        ([CC_BY.replace("This work", "Our dataset")], None),
        ([CC_BY.replace("This work", "The code of this work")], None),
        (["We build on WikiArt. " + CC_BY], None),
        (["Figure 1 is from a photo by Lee. " + CC_BY], None),
        ([CC_BY + " This does not cover third-party material."], None),
    ],
)
def test_licences(notices, spdx):
    assert read_license(notices) == spdx


@pytest.mark.parametrize("first_page", ["© 2024 Acme. All rights reserved.", "2327-4662 © 2022 IEEE."])
def test_the_first_pages_terms_outrank_a_closing_licence(first_page):
    assert read_license([first_page], [OPEN_ACCESS]) is None


def test_jumbled_notices_are_read_quickly_and_give_no_licence():
    words, chance = (MEETINGS + HEADERS).split(), random.Random(1)
    texts = [" ".join(chance.choices(words, k=chance.choice([3, 12, 300])))[:2000] for _ in range(60)]
    texts += [piece * 400 for piece in ("A ", "a, ", "1 ", "© ", "10.1", ". Ab", "ABC-", "(")]
    started = time.process_time()
    for text in texts:
        read_imprint([text], [text]), read_doi([text], [text]), read_names(text)
        assert read_license([text]) is None
    assert time.process_time() - started < 3


def test_a_templates_own_words_are_no_part_of_a_venue_that_is_not_listed():
    assert read_imprint(["Published as a conference paper at NewConf 2031"], []) == Imprint("NewConf", 2031)
    assert read_imprint(["Published as a conference paper at some place in 2031"], []) is None
