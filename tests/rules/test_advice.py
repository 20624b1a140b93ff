"""What the help of a reject adds to the reject's own."""

from ..support import LISTED


def help_with(tree, depth, block):
    pads = "".join(f"\n    LdsBlockSizePerPad{x}: {block}\n    LdsPad{x}: 8" for x in "AB")
    (finding,) = tree.findings(tree.edit(LISTED, "DepthU: 128", f"DepthU: {depth}{pads}"))
    assert finding.reject == "pad-block-splits-row"
    return finding.help


def test_lds_is_named_where_a_pad_block_is_blamed(tree):
    help = help_with(tree, 512, 256)
    assert "even with LdsBlockSizePerPadA: 1024 and LdsBlockSizePerPadB: 1024, the kernel needs" in help
    assert "bytes of LDS" in help and "accepted with DepthU" in help


def test_an_edit_that_is_needed_for_both_operands_is_offered_whole(tree):
    assert "accepted with LdsBlockSizePerPadA: 512 and LdsBlockSizePerPadB: 512" in help_with(tree, 256, 256)
