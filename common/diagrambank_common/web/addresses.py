"""Keep a stranger's link from leading to this machine or into its network."""

import re
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from urllib3.connection import HTTPConnection, HTTPSConnection

_NAT64 = ip_network("64:ff9b::/96")
_LOCAL_NAME = re.compile(r"[^.]*|.*\.(localhost|localdomain|local|internal|home\.arpa)")


class PrivateAddress(Exception):
    """The link leads to a private, loopback or link-local address."""


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):  # it may be an IPv4 address in disguise
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    local = address.is_multicast or address.is_reserved or getattr(address, "is_site_local", False)
    return address.is_global and not local


def check_host(host: str) -> None:
    """Before any connection, and all that can be known of one that a proxy makes."""
    try:
        inside = not all(is_public(str(found[4][0])) for found in socket.getaddrinfo(host, None))
    except (OSError, UnicodeError):  # behind a proxy, only the proxy may know the names outside
        inside = _LOCAL_NAME.fullmatch(host.rstrip(".")) is not None
    if inside:
        raise PrivateAddress(host)


class _PublicConnection(HTTPConnection):
    def _new_conn(self) -> socket.socket:
        """A name may resolve elsewhere the second time, so the peer is judged before it is sent a byte."""
        connection = super()._new_conn()
        if not is_public(connection.getpeername()[0]):
            connection.close()
            raise PrivateAddress(self.host)
        return connection


class _SecurePublicConnection(_PublicConnection, HTTPSConnection):
    pass


PUBLIC_CONNECTIONS = {"http": _PublicConnection, "https": _SecurePublicConnection}
