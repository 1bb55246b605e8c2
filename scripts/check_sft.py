"""Export each task of `export sft`, and take a few real steps of TRL's SFTTrainer on it.

The models have real tokenizers, chat templates and image processors, and tiny random weights. It needs
`pip install trl`, and fails unless the loss falls on every task.

\b
Example:
  python scripts/check_sft.py --holdout MockML
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import transformers
from datasets import load_dataset
from trl import SFTConfig, SFTTrainer

from diagrambank_cli.commands.export import TASKS
from diagrambank_cli.main import main as diagrambank

TEXT, VISION = "HuggingFaceTB/SmolLM2-135M-Instruct", "HuggingFaceTB/SmolVLM-256M-Instruct"
TINY = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
TINY_TEXT = TINY | {"num_key_value_heads": 2, "head_dim": 16}


def tiny_model(sees: bool) -> tuple[Any, Any]:
    config = transformers.AutoConfig.from_pretrained(VISION if sees else TEXT)
    config.get_text_config().update(TINY_TEXT)
    if not sees:
        model = transformers.AutoModelForCausalLM.from_config(config, dtype="float32")
        return model, transformers.AutoTokenizer.from_pretrained(TEXT)
    config.vision_config.update(TINY)
    model = transformers.AutoModelForImageTextToText.from_config(config, dtype="float32")
    return model, transformers.AutoProcessor.from_pretrained(VISION, do_image_splitting=False)


def losses(folder: Path, steps: int) -> list[float]:
    """On the shortest example, so that a few steps show and the logits fit in a laptop's memory."""
    rows = load_dataset(str(folder), split="train", cache_dir=str(folder.with_name("cache")))
    rows = rows.select([min(range(len(rows)), key=lambda at: len(str(rows[at])))])
    transformers.set_seed(0)
    model, processor = tiny_model(sees="images" in rows.column_names)
    settings = SFTConfig(
        str(folder.with_name("model")),
        max_steps=steps,
        max_length=None,
        learning_rate=0.01,
        per_device_train_batch_size=1,
        logging_steps=1,
        save_strategy="no",
        report_to="none",
        use_cpu=True,
        bf16=False,
        disable_tqdm=True,
    )
    trainer = SFTTrainer(model, settings, train_dataset=rows, processing_class=processor)
    trainer.remove_callback(transformers.PrinterCallback)
    trainer.train()
    return [step["loss"] for step in trainer.state.log_history if "loss" in step]


@click.command(help=__doc__, context_settings={"ignore_unknown_options": True})
@click.option("--steps", default=4, show_default=True)
@click.argument("choice", nargs=-1, metavar="[OPTIONS OF EXPORT]...")
def main(steps: int, choice: tuple[str, ...]) -> None:
    for task in TASKS:
        with TemporaryDirectory() as scratch:
            folder = Path(scratch, task)
            diagrambank(
                ["export", "sft", "--task", task, "--out", str(folder), *choice], standalone_mode=False
            )
            first, *_, last = losses(folder, steps)
        click.echo(f"{task}: the loss went from {first:.2f} to {last:.2f} in {steps} steps")
        if not last < first:
            raise click.ClickException(f"{task} did not train")


if __name__ == "__main__":
    main()
