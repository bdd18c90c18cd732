"""The few calls to Parascope's API that `dashboard` has no command for."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import requests

from finetune.errors import RecipeError, UnreachableError

CONNECT_SECONDS, READ_SECONDS = 10, 600


@dataclass(frozen=True)
class Dataset:
    id: str
    name: str
    family: str
    hash: str


def as_dataset(record: dict[str, Any]) -> Dataset:
    return Dataset(record["id"], record["name"], record["family"], record["hash"])


class Server:
    def __init__(self, address: str, find_key: Callable[[], str]) -> None:
        self.address, self.find_key = address.rstrip("/"), find_key

    def find_dataset(self, name: str) -> Dataset:
        """Returns the dataset of this name, or else the one with this id."""
        stored = self.list_datasets()
        matches = [data for data in stored if data.name == name] or [data for data in stored if data.id == name]
        if not matches:
            raise RecipeError(f"the server has no dataset named {name!r}: see {self.address}/datasets")
        return matches[0]

    def list_datasets(self) -> list[Dataset]:
        found: list[Dataset] = []
        while True:
            response = self.call("GET", "/datasets", params={"offset": len(found), "limit": 1000})
            try:
                page = response.json()["datasets"]
            except (ValueError, KeyError, TypeError):
                raise RecipeError(f"{self.address} does not answer as a Parascope server does") from None
            if not page:
                return found
            found += map(as_dataset, page)

    def download(self, data: Dataset, to: Path) -> None:
        to.write_bytes(self.call("GET", f"/datasets/{quote(data.id)}/pairs", params={"format": "jsonl"}).content)

    def add_dataset(self, file: Path, name: str, family: str) -> Dataset:
        """Adds a dataset. Adding the same pairs under the same name again gives the first one."""
        with file.open("rb") as content:
            fields = {"name": name, "family": family}
            return as_dataset(self.call("POST", "/datasets", files={"file": content}, data=fields).json())

    def call(self, method: str, path: str, params: dict[str, Any] | None = None, **details: Any) -> requests.Response:
        token, key = os.environ.get("DASHBOARD_TOKEN", "").strip(), self.find_key()
        try:
            response = requests.request(
                method,
                f"{self.address}/api/v1{path}",
                # Beside the token, which may be another server's, or be needed since this one gained accounts.
                params=(params or {}) | ({"key": key} if key else {}),
                headers={"Authorization": f"Bearer {token}"} if token else {},
                timeout=(CONNECT_SECONDS, READ_SECONDS),
                **details,
            )
        except requests.exceptions.InvalidHeader:
            raise RecipeError("DASHBOARD_TOKEN holds characters that no token has") from None
        except requests.exceptions.SSLError as error:
            raise RecipeError(f"the certificate of {self.address} is not trusted: {error}") from None
        except requests.RequestException as error:
            raise UnreachableError(f"the server at {self.address} does not answer") from error
        if response.ok:
            return response
        if response.status_code == requests.codes.not_found and path == "/datasets":
            raise RecipeError(f"Parascope is not at {self.address}: check --server, with its sub-path")
        try:
            detail = response.json()["detail"]
        except (ValueError, KeyError, TypeError):
            raise UnreachableError(f"{self.address} answers with status {response.status_code}") from None
        raise RecipeError(f"the server refused: {detail}")
