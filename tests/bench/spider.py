"""Scrapy's entry in the benchmark: follows every link from seeds.txt and keeps nothing."""

from collections.abc import Iterator
from pathlib import Path

from scrapy import Request, Spider
from scrapy.http import Response, TextResponse


class FollowEverything(Spider):
    name = "bench"
    start_urls = Path("seeds.txt").read_text().split()
    custom_settings = {"ROBOTSTXT_OBEY": True, "TELNETCONSOLE_ENABLED": False, "DOWNLOAD_DELAY": 0}

    def parse(self, response: Response) -> Iterator[Request]:
        if isinstance(response, TextResponse):
            yield from response.follow_all(response.xpath("//a/@href").getall())
