import pytest

from diagrambank_release.metadata.spdx import spdx_id


@pytest.mark.parametrize(
    "written",
    [
        "CC0 1.0 Universal",
        "cc zero 1",
        "CC-0",
        "Creative Commons Zero v1.0 Universal",
        "https://creativecommons.org/publicdomain/zero/1.0/legalcode.en",
    ],
)
def test_a_dedication_to_the_public_domain_is_read(written):
    assert spdx_id(written) == "CC0-1.0"


@pytest.mark.parametrize(
    "written",
    [
        "CC BY-NC-ND 4.0. The waiver (http://creativecommons.org/publicdomain/zero/1.0/) is for data.",
        "https://creativecommons.org/publicdomain/mark/1.0/ for the text only",
        "CC BY 4.0 (非商业)",
        "CC BY 4.0?",
    ],
)
def test_a_notice_that_says_more_than_an_open_licence_is_not_taken_for_it(written):
    with pytest.raises(ValueError, match="not a known licence"):
        spdx_id(written)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Creative Commons Attribution 4.0 International (CC BY 4.0)", "CC-BY-4.0"),
        ("Attribution-NonCommercial-ShareAlike 3.0 Unported (CC BY-NC-SA 3.0)", "CC-BY-NC-SA-3.0"),
        ("Creative Commons Attribution License (CC BY 4.0)", "CC-BY-4.0"),
        ("Creative Commons Attribution-NoDerivs (CC BY-ND) 4.0 International Public License", "CC-BY-ND-4.0"),
        ("Creative Commons CC BY 4.0 (https://creativecommons.org/licenses/by/4.0/)", "CC-BY-4.0"),
        ("CC0 1.0 Universal (CC0 1.0) Public Domain Dedication", "CC0-1.0"),
        ("MIT License (MIT)", "MIT"),
    ],
)
def test_a_licence_that_is_named_twice_is_read(written, expected):
    assert spdx_id(written) == expected


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("Creative Commons Attribution-NonCommercial 4.0 International (CC BY 4.0)", "different licences"),
        ("Creative Commons Attribution 4.0 International (CC BY-NC)", "different licences"),
        ("Creative Commons Attribution 3.0 (CC BY 4.0)", "different licences"),
        ("All rights reserved (CC BY 4.0)", "different licences"),
        ("Creative Commons Attribution (CC BY)", "no version"),
        ("CC BY 4.0 (text only)", "not a known licence"),
        ("Except for the figures (CC BY 4.0)", "not a known licence"),
    ],
)
def test_halves_that_disagree_are_refused(written, message):
    with pytest.raises(ValueError, match=message):
        spdx_id(written)
