"""The review screen's keys. Label keys are not here: they come from the study's codebook."""

from dataclasses import replace

from repairlab.tui.keys import Key

_GROUPS = {
    "Queue": (
        Key("next_item", "j", "Next item", "item"),
        Key("previous_item", "k", "Previous item", "item"),
        Key("next_open", "o", "Next item that is not yet labelled"),
        Key("first_item", "g", "First item"),
        Key("last_item", "G", "Last item"),
        Key("filter", "/", "Filter or search the queue", "filter"),
        Key("search", "ctrl+f", "Search the queue by problem, tag or note"),
        Key("reload", "ctrl+r f5", "Reload the queue from the study"),
        Key("toggle_queue", "Q", "Hide or show the queue"),
        Key("more_code", "+ =", "Give the code more room"),
        Key("less_code", "-", "Give the problem and the verdict more room"),
    ),
    "Rounds and diffs": (
        Key("next_round", "l", "Next round", "round"),
        Key("previous_round", "h", "Previous round", "round"),
        Key("next_branch", "b", "Next branch: another arm, hint or trial fix"),
        Key("next_change", "]", "Next change or finding"),
        Key("previous_change", "[", "Previous change or finding"),
        Key("toggle_diff", "d", "Switch between the diff and the plain code"),
        Key("toggle_layout", "v", "Switch the diff between side by side and unified"),
        Key("compare", "c", "Compare with any round, the reference, or another trial or language"),
        Key("copy_code", "y", "Copy the code in view"),
    ),
    "Labelling": (
        Key("undo", "u ctrl+z", "Undo the last label or remark, and go to its item", "undo"),
        Key("definitions", "w", "What the labels mean: the codebook", "definitions"),
        Key("skip", "s", "Skip this item for now"),
        Key("flag", "!", "Flag this item, or unflag it"),
        Key("note", "n", "Write a note on this item", "note"),
        Key("mark_lines", "m", "Mark the faulty lines"),
        Key("clear_label", "delete", "Clear this item's label"),
        Key("label_round", "L", "Label the round in view, not the item"),
        Key("label_finding", "F", "Label one finding as real or a false alarm"),
    ),
    "Repair": (
        Key("repair", "r", "Repair: ask for another round with the judge's feedback", "repair"),
        Key("feedback", "f", "Feedback: edit it to add a hint, then send it", "feedback"),
        Key("transcript", "t", "Transcript: what was sent and received", "transcript"),
        Key("cancel", "x", "Cancel this item's round"),
        Key("choose_model", "M", "Choose the model"),
        Key("paste_reply", "", "Copy the prompt and paste a reply, though a model is set"),
        Key("tick", "space", "Tick this item for a batch of rounds, or untick it"),
        Key("tick_all", "*", "Tick every item in the queue, or none"),
        Key("repair_ticked", "R", "Repair all ticked items in the background"),
        Key("cancel_all", "X", "Cancel all rounds"),
    ),
    "Evidence": (
        Key("tests", "a", "All tests and their results", "tests"),
        Key("try_input", "i", "Run the code on an input that you type", "input"),
        Key("propose_test", "p", "Propose the typed input as a test"),
        Key("try_fix", "e", "Edit the code and have your fix judged", "fix"),
        Key("try_fix_outside", "E", "Edit the code in $EDITOR and have your fix judged"),
        Key("shade", "S", "Shade the lines that only failing tests run (Python)"),
        Key("pick_block", "B", "Pick another code block from the reply"),
        Key("judge", "J", "Judge the round in view now"),
    ),
}

KEYS = tuple(replace(key, group=group) for group, keys in _GROUPS.items() for key in keys)
