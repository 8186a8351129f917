"""Run by `sdk/run.sh check`, against a server behind a proxy that loses each capture's first reply."""

import os
import unittest

from thoughtkeep_client import Client, ThoughtkeepError

URL, KEY = os.environ["THOUGHTKEEP_URL"], os.environ["THOUGHTKEEP_API_KEY"]
client = Client(URL, KEY)


class ClientTest(unittest.TestCase):
    def test_a_capture_whose_reply_is_lost_is_kept_once(self) -> None:
        thought = client.capture_thought({"text": "The stopcock is behind the washer", "space": "a & b"})
        batch = client.capture_batch({"thoughts": [{"text": "Café Müller 東京", "space": "a & b"}]})
        listed = client.list_thoughts(space="a & b", limit=10)["items"]
        self.assertEqual([each["id"] for each in listed], [batch["results"][0]["id"], thought["id"]])
        self.assertEqual(listed[0]["text"], "Café Müller 東京")

    def test_a_thought_is_recalled_edited_and_purged(self) -> None:
        thought = client.capture_thought({"text": "The locker code is 4711"})
        self.assertEqual(client.recall({"query": "locker"})["results"][0]["id"], thought["id"])
        self.assertEqual(client.edit_thought(thought["id"], {"tags": ["gym"]})["tags"], ["gym"])
        client.delete_thought(thought["id"], purge=True)
        with self.assertRaises(ThoughtkeepError) as caught:
            client.get_thought(thought["id"])
        self.assertEqual(caught.exception.status, 404)

    def test_a_refusal_has_the_servers_code(self) -> None:
        with self.assertRaises(ThoughtkeepError) as caught:
            client.list_thoughts(cursor="made up")
        self.assertEqual((caught.exception.status, caught.exception.code), (422, "invalid_cursor"))


if __name__ == "__main__":
    unittest.main()
