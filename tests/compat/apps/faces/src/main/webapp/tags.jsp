<%@ taglib prefix="c" uri="jakarta.tags.core" %>
<%@ taglib prefix="fmt" uri="jakarta.tags.fmt" %>
<%@ taglib prefix="fn" uri="jakarta.tags.functions" %>
<fmt:setLocale value="de_DE"/>
<c:forEach begin="1" end="3" var="n">${n}</c:forEach> <fmt:formatNumber value="1234.5"/> ${fn:toUpperCase(guest.name)}
