import pytest

from diagrambank_release.licenses import spdx_id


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
