"""Save four pairs in the ways that pandas, pyarrow and openpyxl do, for the tests of internal/dataset.

Run from the repository's root: python reference/table_fixtures.py
"""

import csv
import json
from decimal import Decimal
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

FOLDER = Path("internal/dataset/testdata/saved")
FIRST = ["How do I, a cook, make café?", '"Cold" is the word; I think.', "The bus is late\ntoday.", "Is C:\\ full?"]
SECOND = ["What’s the way to brew coffee?", 'He said "hot"', "The bus is delayed.", "Is it 5 € or £5?"]
LABELS = [1, 0, 1, None]


def save_text(frame: pd.DataFrame) -> None:
    frame.to_csv(FOLDER / "index.csv")
    frame.to_csv(FOLDER / "no-header.tsv", sep="\t", index=False, header=False)
    frame.set_axis(range(3), axis=1).to_csv(FOLDER / "numbered-columns.csv")
    frame.to_csv(FOLDER / "german-excel.csv", sep=";", decimal=",", encoding="cp1252", lineterminator="\r\n")
    frame.to_csv(FOLDER / "unicode-text.txt", sep="\t", index=False, encoding="utf-16")
    frame.to_csv(FOLDER / "utf-16-be-no-mark.csv", index=False, encoding="utf-16-be")
    frame.to_csv(FOLDER / "utf-32.csv", index=False, encoding="utf-32")
    frame.to_csv(FOLDER / "quote-all.psv", sep="|", index=False, quoting=csv.QUOTE_ALL, encoding="utf-8-sig")
    frame.to_csv(FOLDER / "backslashes.csv", quoting=csv.QUOTE_NONNUMERIC, doublequote=False, escapechar="\\")
    frame.to_csv(FOLDER / "pairs.csv.gz", index=False, compression={"method": "gzip", "mtime": 0})
    frame.to_csv(FOLDER / "pairs.csv.bz2", index=False)
    frame.to_csv(FOLDER / "pairs.csv.zip", index=False)


def save_json(frame: pd.DataFrame) -> None:
    for orient in ["records", "columns", "index", "split", "values", "table"]:
        frame.to_json(FOLDER / f"orient-{orient}.json", orient=orient)
    frame.to_json(FOLDER / "lines.jsonl", orient="records", lines=True)
    records = frame.to_dict("records")  # json.dumps writes the missing label as NaN
    documents = {
        "lists": frame.to_dict("list"),
        "wrapped": {"version": 2, "authors": [{"name": "A"}], "result": {"pairs": records}},
        "nested": {"rows": [{"row_idx": i, "row": record} for i, record in enumerate(records)]},
    }
    for name, document in documents.items():
        (FOLDER / f"{name}.json").write_text(json.dumps(document, indent=1), encoding="utf-8")


def save_parquet(frame: pd.DataFrame) -> None:
    frame.set_axis([7, 3, 9, 1]).to_parquet(FOLDER / "pandas.parquet")
    sentences = {"sentence1": FIRST, "sentence2": SECOND}
    decimals = [None if label is None else Decimal(f"{label}.00") for label in LABELS]
    pq.write_table(pa.table({**sentences, "label": decimals}), FOLDER / "decimal.parquet", compression="zstd")

    # Hugging Face keeps the meaning of each number in the metadata. Here 0 is the paraphrase.
    features = {"label": {"names": ["equivalent", "not_equivalent"], "_type": "ClassLabel"}}
    table = pa.table({**sentences, "label": [0, 1, 0, -1], "idx": pa.array(range(4), pa.int32())})
    table = table.replace_schema_metadata({"huggingface": json.dumps({"info": {"features": features}})})
    pq.write_table(table, FOLDER / "class-label.parquet", row_group_size=3, data_page_version="2.0")

    questions = [
        {"id": [2 * i, 2 * i + 1], "text": list(pair)} for i, pair in enumerate(zip(FIRST, SECOND, strict=True))
    ]
    duplicates = [None if label is None else bool(label) for label in LABELS]
    pq.write_table(pa.table({"questions": questions, "is_duplicate": duplicates}), FOLDER / "quora.parquet")


def save_workbooks(frame: pd.DataFrame) -> None:
    frame.to_excel(FOLDER / "pandas.xlsx")
    book = openpyxl.Workbook()
    book.active.append(["These notes come before the data.", "They have two columns."])
    sheet = book.create_sheet("Pairs")
    sheet.append(["Pairs to check"])
    sheet.append([])
    sheet.append([None, "Sentence 1", "Sentence 2", "Is duplicate?"])
    for first, second, label in zip(FIRST, SECOND, LABELS, strict=True):
        sheet.append([None, first, second, None if label is None else bool(label)])
        sheet.append([])
    book.save(FOLDER / "report.xlsx")


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    frame = pd.DataFrame({"sentence1": FIRST, "sentence2": SECOND, "label": LABELS})
    save_text(frame)
    save_json(frame)
    save_parquet(frame)
    save_workbooks(frame)


if __name__ == "__main__":
    main()
