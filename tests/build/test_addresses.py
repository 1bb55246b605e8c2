import pytest

from diagrambank_release.metadata.addresses import without_addresses


@pytest.mark.parametrize(
    "address",
    [
        "ann+x@example.org",
        "A.Lee@Example.Com",
        "{ann, bo}@cs.example.org",
        r"\{ann,bo\}@example.org",
        r"bo\_wu{@}example.org",
        "mailto:ann@g.example.edu",
        "ann@163.example",
    ],
)
def test_an_address_is_masked_whole(address):
    assert without_addresses([f"Ask {address}.", None]) == ["Ask [e-mail].", None]


@pytest.mark.parametrize(
    "text", ["pass@k.The rest", "Pass@1.5", "mAP@0.5.and more", "ViT-L/14@336px", "Q @ K.T"]
)
def test_a_measure_is_no_address(text):
    assert without_addresses(text) == text
